# Outline rules for the languages that ast-grep has none for, and for Go,
# where its own miss aliases and all but the first type of a group.
{id: go-function, language: Go, role: item, symbolType: function, name: $NAME,
 rule: {kind: function_declaration, has: {field: name, pattern: $NAME}}}
---
{id: go-method, language: Go, role: item, symbolType: method, name: $NAME,
 rule: {kind: method_declaration, has: {field: name, pattern: $NAME}}}
---
{id: go-type, language: Go, role: item, symbolType: struct, name: $NAME,
 rule: {any: [{kind: type_spec}, {kind: type_alias}], has: {field: name, pattern: $NAME}}}
---
{id: go-constant, language: Go, role: item, symbolType: constant, name: $NAME,
 rule: {kind: const_spec, has: {field: name, pattern: $NAME}}}
---
{id: go-variable, language: Go, role: item, symbolType: variable, name: $NAME,
 rule: {kind: var_spec, has: {field: name, pattern: $NAME}}}
---
{id: go-field, language: Go, role: member, parentRuleIds: [go-type], symbolType: field, name: $NAME,
 rule: {kind: field_declaration, has: {field: name, pattern: $NAME}}}
---
{id: go-interface-method, language: Go, role: member, parentRuleIds: [go-type], symbolType: method, name: $NAME,
 rule: {kind: method_elem, has: {field: name, pattern: $NAME}}}
---
{id: bash-function, language: Bash, role: item, symbolType: function, name: $NAME,
 rule: {kind: function_definition, has: {field: name, pattern: $NAME}}}
---
{id: css-rule, language: Css, role: item, symbolType: constant, name: $NAME,
 rule: {kind: rule_set, has: {kind: selectors, pattern: $NAME}}}
---
{id: lua-function, language: Lua, role: item, symbolType: function, name: $NAME,
 rule: {kind: function_declaration, has: {field: name, pattern: $NAME}}}
---
# This one adds to ast-grep's own: CommonJS defines by assigning.
{id: js-assigned, language: JavaScript, role: item, symbolType: function, name: $NAME, isExported: true,
 rule: {kind: expression_statement, has: {kind: assignment_expression, all: [
   {has: {field: left, kind: member_expression, pattern: $NAME}},
   {has: {field: right, any: [{kind: function_expression}, {kind: arrow_function}, {kind: class}]}}]}}}
