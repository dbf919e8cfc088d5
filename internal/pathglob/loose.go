package pathglob

// maxLooseClasses is how many classes of one name are read both ways. Each doubles the work.
const maxLooseClasses = 4

// CompileLoose is Compile for a search, where brackets also stand for themselves:
// app/[id]/*.[jt]s finds app/[id]/a.ts, as well as app/i/a.ts.
func CompileLoose(pattern string) (*Pattern, error) { return compile(pattern, compileLooseName) }

func compileLooseName(text string) (name, error) {
	var loose name
	var failure error
	for _, reading := range readings(text) {
		compiled, err := compileName(reading)
		if err != nil {
			failure = err
			continue
		}
		loose.either = append(loose.either, compiled)
	}
	if loose.either == nil {
		return name{}, failure
	}
	return loose, nil
}

// readings spells a name with each of its classes as a class, and as text.
func readings(text string) []string {
	all := []string{""}
	for text != "" {
		token := text[:tokenLength(text)]
		text = text[len(token):]
		var literal []string
		for i, start := range all {
			all[i] = start + token
			if token[0] == '[' && len(all) < 1<<maxLooseClasses {
				literal = append(literal, start+`\[`+escapeBrackets(token[1:]))
			}
		}
		all = append(all, literal...)
	}
	return all
}

// escapeBrackets leaves wildcards as they are, so that [*] finds any name in brackets.
func escapeBrackets(text string) string {
	escaped := make([]byte, 0, len(text))
	for i := range len(text) {
		if text[i] == '[' && (i == 0 || text[i-1] != '\\') {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, text[i])
	}
	return string(escaped)
}
