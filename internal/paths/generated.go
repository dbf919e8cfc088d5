package paths

import "slices"

var (
	generatedNames = []string{
		"node_modules", ".next", ".nuxt", ".turbo", ".parcel-cache", ".gradle",
		".venv", "venv", ".tox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
	}
	outputNames = []string{"target", "dist", "build"}
)

// IsGeneratedName reports whether a folder of this name is one that tools fill, and can fill again.
func IsGeneratedName(name string) bool { return slices.Contains(generatedNames, name) }

// IsOutputName reports whether it often is, but may as well hold source.
func IsOutputName(name string) bool { return slices.Contains(outputNames, name) }
