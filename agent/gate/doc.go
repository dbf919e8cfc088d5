// Package gate holds the tests of the gate that every tool call passes.
package gate
