package load

import (
	"cmp"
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
	return slices.ContainsFunc(dependenciesOf(dir), func(other string) bool { return v.chartIsOurs(other, seen) })
}

// deployedCharts gives the charts of ours that the deployers under -f install. Their values may be under -f even if the
// charts are not.
func (v *version) deployedCharts() sets.Set[string] {
	dirs := sets.New[string]()
	for _, w := range v.watched {
		if w.deployer == nil {
			continue
		}
		for _, path := range w.deployer.Paths {
			dir := resolveFrom(cmp.Or(v.top, v.dir), filepath.Join(".", path))
			if isChart(dir) && v.chartIsOurs(dir, sets.New[string]()) {
				dirs.Insert(dir)
			}
		}
	}
	return dirs
}

// watchChart watches a chart, and those of some other files that may be its values.
func (v *version) watchChart(dir string, others []string) {
	name := fieldsOf(filepath.Join(dir, chartFile))["name"]
	helm := "helm template " + quote(filepath.Base(dir)) + " " + quote(v.name(dir))
	files := v.filesIn(dir)
	for _, dependency := range dependenciesOf(dir) {
		files = append(files, v.filesIn(dependency)...)
	}
	w := v.watch(dir, "", "a Helm chart")
	w.chart, w.advice = name, "plan it with --render "+quote(helm)+", adding the values that it is installed with"
	v.addDigests(w, files)

	defaults, used := sets.KeySet(fieldsOf(filepath.Join(dir, "values.yaml"))), v.valuesUsedBy(files)
	for _, path := range others {
		if !isManifest(path) || isChart(filepath.Dir(path)) {
			continue
		}
		keys := sets.KeySet(fieldsOf(path))
		if len(keys) > 0 && !keys.Has("kind") && (defaults.IsSuperset(keys) || keys.HasAny(used...)) {
			w := v.watchFile(path, "which may hold values for the chart "+v.name(dir))
			w.chart, w.advice = name, "plan it with --render "+quote(helm+" -f "+quote(w.name))
		}
	}
}

var valueInTemplate = regexp.MustCompile(`\.Values\.(\w+)`)

// valuesUsedBy gives the top-level values that the templates of the operator's objects read.
func (v *version) valuesUsedBy(files []string) (keys []string) {
	for _, path := range files {
		if v.mentionsUs(path) {
			text, _ := readText(path, path)
			for _, match := range valueInTemplate.FindAllStringSubmatch(text, -1) {
				keys = append(keys, match[1])
			}
		}
	}
	return keys
}

func fieldsOf(path string) map[string][]string {
	text, _ := readText(path, path)
	fields, _ := parseFields(text)
	return fields
}
