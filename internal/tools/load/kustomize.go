package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terdut-operator/terdut-operator/internal/tools/manifest"
)

// readKustomizations renders each outermost kustomization that leads to a file of ours.
func (v *version) readKustomizations(ctx context.Context, dirs []string) error {
	for _, dir := range v.outermost(dirs) {
		file, err := v.readKustomization(ctx, dir)
		if err != nil {
			return err
		}
		for _, obj := range file.Objects {
			if other := v.givenBy[obj.Key]; isDir(other) {
				return v.differentClusters(obj.Key, other, dir)
			}
		}
		v.take(dir, file)
	}
	return nil
}

func (v *version) differentClusters(key manifest.Key, dirs ...string) error {
	err := &detailedError{summary: fmt.Sprintf(
		"%s and %s both give %s, so they are for different clusters; plan each alone",
		v.name(dirs[0]), v.name(dirs[1]), key)}
	for _, dir := range dirs {
		err.details = append(err.details, v.planAlone(dir))
	}
	return err
}

// planAlone gives the command that plans one directory.
func (v *version) planAlone(dir string) string {
	command := "terdut-operator plan -f " + quote(v.name(dir))
	if v.base != "" {
		return command + " --base " + quote(v.base)
	}
	if v.earlier != nil && len(v.earlier.roots) == 1 && isDir(v.earlier.roots[0].path) {
		r, _ := v.rootOf(dir)
		return command + " --against " + quote(filepath.Join(v.earlier.roots[0].name, relative(r.path, dir)))
	}
	return command
}

// outermost gives the kustomizations that no other one includes, and fills in what is included.
func (v *version) outermost(dirs []string) (outer []string) {
	for _, dir := range dirs {
		for _, part := range v.partsOf(dir) {
			v.included.Insert(v.key(part))
		}
	}
	covered := sets.New[string]()
	choose := func(dir string) {
		outer = append(outer, dir)
		covered.Insert(dir).Insert(v.partsOf(dir)...)
	}
	for _, dir := range dirs {
		switch {
		case covered.Has(dir), v.included.Has(v.key(dir)):
		case v.kustomization(dir).isComponent:
			v.watchComponent(dir)
		case v.wasIncluded(v.key(dir)) && !v.isRoot(dir):
			covered.Insert(dir).Insert(v.partsOf(dir)...)
			if v.leadsToOurs(dir) {
				v.skip(v.name(dir), "which no kustomization lists any more")
			}
		default:
			choose(dir)
		}
	}
	for _, dir := range dirs { // Those that include each other have no outermost one. kubectl names the cycle.
		if !covered.Has(dir) && slices.Contains(v.partsOf(dir), dir) {
			choose(dir)
		}
	}
	return outer
}

// wasIncluded says whether a kustomization of the old version lists a file or a base. If it is taken off that list its
// objects are deleted, so it must not be read on its own instead.
func (v *version) wasIncluded(key string) bool {
	return v.earlier != nil && v.earlier.included.Has(key)
}

// wasBuilt says whether the old version had an outermost kustomization of ours in a directory.
func (v *version) wasBuilt(dir string) bool {
	return v.earlier != nil && v.earlier.built.Has(v.key(dir))
}

// partsOf gives the paths that a kustomization includes, at any depth.
func (v *version) partsOf(dir string) (parts []string) {
	seen := sets.New[string]()
	for pending := []string{dir}; len(pending) > 0; pending = pending[1:] {
		if k := v.kustomization(pending[0]); k != nil {
			for _, part := range slices.Concat(k.resources, k.inputs) {
				if !seen.Has(part) {
					seen.Insert(part)
					parts, pending = append(parts, part), append(pending, part)
				}
			}
		}
	}
	return parts
}

func (v *version) readKustomization(ctx context.Context, dir string) (*manifest.File, error) {
	parts := v.partsOf(dir)
	var isRemote, isBroken bool
	for _, part := range append(parts, dir) {
		if k := v.kustomization(part); k != nil {
			isRemote, isBroken = isRemote || k.isRemote, isBroken || k.isBroken
		}
	}
	// Render the kustomization also if the old version rendered it (wasBuilt). The edit may have deleted its last file
	// of the operator's and left that file in the list. leadsToOurs is then false, but kubectl must still report the
	// missing file.
	if v.leadsToOurs(dir) || v.wasBuilt(dir) || isRemote && v.isRoot(dir) {
		v.built.Insert(v.key(dir))
		if v.earlier != nil && v.earlier.broken.Has(v.key(dir)) {
			v.report(v.key(dir), fmt.Sprintf("the old version of the kustomization in %s lacks a part, such as a generated "+
				"file or a submodule's commit, so what it held is unknown", v.name(dir)))
		}
		return v.kustomize(ctx, dir, parts)
	}
	if isBroken {
		v.broken.Insert(v.key(dir))
	}
	if isRemote {
		v.skip(v.name(dir), "which lists remote resources and no file of the operator's")
	}

	// Another application's kustomization must not stop the plan, but it may hold one of our Namespaces or deployers.
	listed := &manifest.File{}
	for _, part := range parts {
		if isRegular(part) {
			listed.Objects = append(listed.Objects, v.content(part).file.Objects...)
			listed.Indirect = append(listed.Indirect, v.content(part).file.Indirect...)
		}
	}
	if slices.ContainsFunc(listed.Indirect, v.deploysOurs) { // A patch may change the deployer.
		if rendered, err := v.kustomize(ctx, dir, parts); err == nil {
			return rendered, nil
		}
	}
	return listed, nil
}

// kustomize renders a directory as Flux does.
func (v *version) kustomize(ctx context.Context, dir string, parts []string) (*manifest.File, error) {
	for _, part := range parts { // kubectl's own message names no line, and it has no limits.
		if isRegular(part) && v.content(part).err != nil && !v.content(part).isTemplate {
			return nil, v.content(part).err
		}
	}
	wrapper, err := wrap(dir)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(wrapper)

	name := "kubectl kustomize " + quote(v.name(dir))
	build := func(dir string) (string, error) {
		return v.run(ctx, name, "kubectl", "kustomize", "--load-restrictor", "LoadRestrictionsNone", dir)
	}
	text, err := build(wrapper)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s has a kustomization, and kubectl is not on PATH; install it, or give --render %s",
			v.name(dir), quote("kustomize build "+quote(v.name(dir))))
	}
	if err != nil {
		text, err = build(dir) // The error is clearer without the wrapper.
	}
	if err != nil {
		return nil, err
	}
	file, err := manifest.Parse("the output of "+name, text, v.namespace)
	if err != nil {
		return nil, err
	}
	file.Trace(func(origin string) (string, []*manifest.Object) {
		path := resolveFrom(wrapper, origin)
		if !isRegular(path) {
			return v.name(dir), nil
		}
		return v.name(path), v.content(path).file.Objects
	})
	for _, part := range parts {
		v.taken.Insert(v.key(part))
	}
	return file, nil
}

// wrap makes a temporary kustomization around a directory, which has kustomize say where each object came from.
func wrap(dir string) (wrapper string, err error) {
	if wrapper, err = makeTemp(); err != nil {
		return "", err
	}
	fields, _ := json.Marshal(map[string][]string{ //nolint:errchkjson // Strings always encode.
		"resources":     {relative(wrapper, dir)},
		"buildMetadata": {"originAnnotations"},
	})
	if err := os.WriteFile(filepath.Join(wrapper, kustomizationNames[0]), fields, 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(wrapper))
	}
	return wrapper, nil
}

// makeTemp makes a temporary directory. It is hidden, so that it is not read if TMPDIR is under -f.
func makeTemp() (string, error) {
	dir, err := os.MkdirTemp("", ".terdut-plan-")
	if err != nil {
		return "", err
	}
	return resolve(dir)
}
