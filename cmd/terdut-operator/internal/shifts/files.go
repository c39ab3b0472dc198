package shifts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/tools/cache"
	strictjson "sigs.k8s.io/json"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/service/schedule"
)

// maxFile is the most that is read of one file.
const maxFile = 32 << 20

// Manifests is schedules by their namespace and name.
type Manifests map[cache.ObjectName]manifest

type manifest struct {
	file string
	spec v1alpha1.TerdutScheduleSpec
}

// Read finds the schedules in some files and directories. The path - is standard input.
func Read(paths []string, stdin io.Reader) (Manifests, error) {
	found := Manifests{}
	for _, root := range paths {
		var err error
		if root == "-" {
			err = found.read("standard input", stdin)
		} else if info, _ := os.Stat(root); info != nil && info.IsDir() {
			err = found.readDirectory(root)
		} else {
			err = found.readFile(root)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (m Manifests) readDirectory(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)):
			return m.readFile(filepath.Join(root, path))
		}
		return nil
	})
}

func (m Manifests) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return m.read(path, file)
}

// read decodes text and splits it into documents with the calls that kubectl uses.
func (m Manifests) read(file string, from io.Reader) error {
	text := transform.NewReader(http.MaxBytesReader(nil, io.NopCloser(from), maxFile), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	decoder := yaml.NewYAMLOrJSONDecoder(text, 4096)
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			err = fmt.Errorf("it is larger than %d MiB", maxFile>>20)
		}
		if err == nil {
			err = m.add(file, document)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
}

func (m Manifests) add(file string, document json.RawMessage) error {
	var head struct {
		metav1.TypeMeta
		Items []json.RawMessage `json:"items"`
	}
	_ = json.Unmarshal(document, &head) // What is no object has no kind, and is skipped.
	for _, item := range head.Items {
		if err := m.add(file, item); err != nil {
			return err
		}
	}
	if head.Kind != "TerdutSchedule" {
		return nil
	}

	obj := v1alpha1.TerdutSchedule{Spec: v1alpha1.TerdutScheduleSpec{ShiftDays: schedule.DefaultShiftDays, HorizonDays: schedule.DefaultHorizonDays}}
	unknownFields, err := strictjson.UnmarshalStrict(document, &obj)
	if err == nil {
		err = cmp.Or(errors.Join(unknownFields...), validate(obj))
	}
	name := cache.MetaObjectToName(&obj)
	if other, twice := m[name]; twice && err == nil {
		err = fmt.Errorf("it is also in %s", other.file)
	}
	if err != nil {
		return fmt.Errorf("TerdutSchedule %s: %w", printable(name.String()), err)
	}
	m[name] = manifest{file: file, spec: obj.Spec}
	return nil
}
