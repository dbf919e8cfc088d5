package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is also read by the Makefile, which names the packages after it.
const version = "0.1.0"

func versionText() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("agent %s (commit %s, %s, %s/%s)",
		version, commitOf(info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// commitOf names the commit that go build recorded. go run and a build outside git record none.
func commitOf(info *debug.BuildInfo) string {
	commit, changes := "unknown", ""
	if info == nil {
		return commit
	}
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = fmt.Sprintf("%.12s", setting.Value)
		case setting.Key == "vcs.modified" && setting.Value == "true":
			changes = " with changes"
		}
	}
	return commit + changes
}
