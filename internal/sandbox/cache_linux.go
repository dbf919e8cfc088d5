package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/cachestore"
	"agentrc/internal/sandbox/homeview"
	"agentrc/internal/sandbox/mounter"
	"agentrc/internal/sandbox/survey"
)

// slotDir is where the mounter finds the cache's slot. Commands never do, since the stage is covered by then.
const slotDir = stageDir + "/cache"

// cacheVariables are few, since the caches are where programs expect them.
func (s *Sandbox) cacheVariables(r rights) ([]string, error) {
	if r == writeScratch {
		return []string{"CARGO_TARGET_DIR=" + filepath.Join(s.folder("XDG_CACHE_HOME", ".cache"), "cargo-target")}, nil
	}
	// No hard link leads out of an overlay. uv copies then, but warns at each install unless it was told to.
	return []string{"UV_LINK_MODE=copy"}, nil
}

// takeSlot keeps the writes of jobs that may not change the workspace apart from those of jobs that may.
func (s *Sandbox) takeSlot(r rights) (*cachestore.Slot, error) {
	owner := cmp.Or(survey.GitFolder(s.dirs.Workspace), s.dirs.Workspace)
	store := paths.Resolve(filepath.Join(s.folder("XDG_CACHE_HOME", ".cache"), "agent", "sandbox"))
	if !s.Ephemeral && !paths.WithinAny(s.roots(), store) {
		if slot, err := cachestore.Take(store, fmt.Sprint(r, owner)); err == nil {
			return slot, nil
		}
	}
	return cachestore.Temporary()
}

// addCaches makes the user's caches writable, with the writes going to the slot.
func (plan *mountPlan) addCaches(view homeview.View, roots, granted []string) error {
	places := slices.Concat(view.Private, view.Caches)
	slices.SortFunc(places, func(a, b homeview.Place) int { return strings.Compare(a.Real, b.Real) })
	for _, place := range places {
		path, above := place.Real, plan.above(place.Real)
		if plan.has(path) || paths.WithinAny(roots, path) || above.kind == overlay || paths.Resolve(path) != path {
			continue
		}
		isPrivate, kind := slices.Contains(view.Private, place), private
		switch {
		case isPrivate && slices.Contains(granted, path):
			continue
		case !isPrivate && isFolder(path) && plan.hasBelow(path):
			continue // an overlay would cover what is mounted in it
		case !isPrivate && isFolder(path):
			kind = overlay
		case above.kind == private && above.path != "/tmp":
			continue
		}
		source, err := plan.slot.Layer(path)
		if err != nil {
			return fmt.Errorf("making the sandbox's cache: %w", err)
		}
		plan.put(layer{path: path, kind: kind, source: source})
		plan.keepLinks(place.Path)
	}
	return nil
}

// dropUnmountable gives up the private folders that would need a mount point in a read-only one.
// Outside home, where the user has named the folder, it is made instead.
func (plan *mountPlan) dropUnmountable(home string) {
	for _, l := range slices.Clone(plan.layers) {
		if l.kind != private || plan.above(l.path).kind < overlay {
			continue
		}
		if !paths.Within(home, l.path) {
			_ = os.MkdirAll(l.path, 0o700)
		}
		if !isFolder(l.path) {
			plan.layers = slices.DeleteFunc(plan.layers, func(other layer) bool { return other == l })
		}
	}
}

// overlays are left to the mounter, since bubblewrap makes them only from 0.11 on, and gives up where one fails.
func (plan *mountPlan) overlays() (all []mounter.Overlay) {
	for _, l := range plan.layers {
		if l.kind == overlay {
			name := filepath.Base(filepath.Dir(l.source))
			// Some file systems, such as a container's own overlay, cannot take the writes. Memory can.
			stores := []string{filepath.Join(slotDir, name), filepath.Join(stageDir, name)}
			all = append(all, mounter.Overlay{On: []byte(l.path), Stores: stores})
		}
	}
	return all
}

// cacheLayers lists where the writes to caches go.
func (plan *mountPlan) cacheLayers() (layers paths.Layers) {
	for _, l := range slices.Backward(plan.layers) {
		if l.source != "" && paths.Within(plan.slot.Dir, l.source) {
			layers = append(layers, paths.Layer{Cache: l.path, Dir: l.source})
		}
	}
	return layers
}

// clearMountPoints removes what commands have left where bubblewrap is to mount, since it would follow a link.
func (plan *mountPlan) clearMountPoints() error {
	var errs []error
	clearTo := func(path string, wantsFolder bool) {
		if above := plan.above(path); above.kind == private {
			errs = append(errs, clearWay(above.source, path[len(above.path)+1:], wantsFolder))
		}
	}
	for _, l := range plan.layers {
		clearTo(l.path, l.kind == private || l.kind == emptyWritable || isFolder(l.path))
	}
	for _, link := range plan.links {
		clearTo(link[1], false)
	}
	return errors.Join(errs...)
}

// clearWay leaves nothing but folders on the way from dir to name.
func clearWay(dir, name string, wantsFolder bool) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	step := ""
	for part := range strings.SplitSeq(name, "/") {
		step = filepath.Join(step, part)
		info, err := root.Lstat(step)
		switch {
		case errors.Is(err, os.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !info.IsDir() || step == name && !wantsFolder:
			return root.RemoveAll(step)
		}
		if err := root.Chmod(step, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// release frees the slot, once nothing runs.
func (plan *mountPlan) release() {
	if plan.slot != nil {
		_ = plan.clearMountPoints() // or an empty file would stand for settings that the user has removed
		plan.slot.Release()
	}
}
