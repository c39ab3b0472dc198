package load

import (
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

const chartFile = "Chart.yaml"

func isChart(dir string) bool { return isRegular(filepath.Join(dir, chartFile)) }

var localDependency = regexp.MustCompile(`file://([^\s"',}]+)`)

// dependenciesOf gives the charts that a chart takes from other directories.
func dependenciesOf(dir string) (dirs []string) {
	text, _ := readText(chartFile, filepath.Join(dir, chartFile))
	for _, match := range localDependency.FindAllStringSubmatch(text, -1) {
		dirs = append(dirs, resolveFrom(dir, match[1]))
	}
	return dirs
}

// chartIsOurs says whether a chart, or one that it depends on, mentions the operator.
func (v *version) chartIsOurs(dir string, seen sets.Set[string]) bool {
	if seen.Has(dir) {
		return false
	}
	seen.Insert(dir)
	for _, part := range []string{"templates", "values.yaml", "files", "charts"} {
		if slices.ContainsFunc(v.filesIn(filepath.Join(dir, part)), v.mentionsUs) {
			return true
		}
	}
	return slices.ContainsFunc(dependenciesOf(dir), func(dependency string) bool { return v.chartIsOurs(dependency, seen) })
}

// watchChart watches a chart, and those of some other files that may be its values.
func (v *version) watchChart(dir string, others []string) {
	w := v.watch(dir, "", "a Helm chart")
	w.advice = "plan it with --render " + quote("helm template "+quote(filepath.Base(dir))+" "+quote(v.name(dir)))
	w.chart = fieldsOf(filepath.Join(dir, chartFile))["name"]

	files := v.filesIn(dir)
	for _, dependency := range dependenciesOf(dir) {
		files = append(files, v.filesIn(dependency)...)
	}
	defaults := fieldsOf(filepath.Join(dir, "values.yaml"))
	for _, path := range others {
		if isManifest(path) && isValues(path, defaults) {
			files = append(files, path)
		}
	}
	v.addDigests(w, files)
}

// isValues says whether a chart has a default for everything that a file sets.
func isValues(path string, defaults map[string][]string) bool {
	fields := fieldsOf(path)
	return len(fields) > 0 && sets.KeySet(defaults).IsSuperset(sets.KeySet(fields))
}

func fieldsOf(path string) map[string][]string {
	text, _ := readText(path, path)
	fields, _ := parseFields(text)
	return fields
}
