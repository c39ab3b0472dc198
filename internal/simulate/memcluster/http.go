package memcluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const jsonType = runtime.ContentTypeJSON

// route finds the API version, the namespace, the resource, the name and the subresource in a path.
var route = regexp.MustCompile(
	`^/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/namespaces/([^/]+))??(?:/([^/]+)(?:/([^/]+))?(/status)?)?$`)

// request is what a URL and a body ask for. A key without a name stands for a list.
type request struct {
	*http.Request
	key      Key
	isStatus bool
	body     []byte
}

// RoundTrip answers a request.
func (c *Cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	reply, err := c.answer(request{Request: r, body: body})
	code := http.StatusOK
	if err != nil {
		status := metav1.Status{Code: http.StatusBadRequest, Reason: metav1.StatusReasonBadRequest, Message: err.Error()}
		if known, ok := errors.AsType[*apierrors.StatusError](err); ok {
			status = known.ErrStatus
		}
		status.APIVersion, status.Kind, status.Status = "v1", "Status", metav1.StatusFailure
		code = int(status.Code)
		reply, err = encode(&status, nil)
	}
	return &http.Response{
		StatusCode: code, Header: http.Header{"Content-Type": {jsonType}}, Body: reply, ContentLength: -1, Request: r,
	}, err
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, r.Context().Err()
	}
	body, err := io.ReadAll(r.Body)
	return body, cmp.Or(err, r.Body.Close(), r.Context().Err())
}

func encode[T any](reply *T, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(reply)
	return io.NopCloser(bytes.NewReader(body)), err
}

func (c *Cluster) answer(r request) (io.ReadCloser, error) {
	parts := route.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path)
	}
	apiVersion, resource := parts[1]+parts[2], parts[4]
	k := findKind(func(k kind) bool { return k.apiVersion() == apiVersion && k.resource.Resource == resource })
	switch {
	case resource == "":
		return encode(c.discover(apiVersion), nil)
	case resource == "events": // None is kept.
		return io.NopCloser(bytes.NewBufferString(`{"apiVersion":"v1","kind":"Event"}`)), nil
	case k == nil || !c.serves(*k):
		return nil, apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path)
	}
	r.key, r.isStatus = Key{k.name, parts[3], parts[5]}, parts[6] != ""

	switch {
	case r.Method != http.MethodGet:
		return encode(c.write(r))
	case r.key.Name != "":
		return encode(c.existing(r.key))
	case r.URL.Query().Has("watch"):
		return c.watch(r)
	default:
		_, objects, err := c.selected(r)
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(k.resource.GroupVersion().WithKind(k.name + "List"))
		list.SetResourceVersion(strconv.FormatInt(c.version, 10))
		for _, obj := range objects {
			list.Items = append(list.Items, *obj)
		}
		return encode(list, err)
	}
}

func (c *Cluster) serves(k kind) bool { return !k.isCustom() || c.get(k.crd()) != nil }

func (c *Cluster) discover(apiVersion string) *metav1.APIResourceList {
	list := &metav1.APIResourceList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: apiVersion,
	}
	for _, k := range kinds {
		if k.apiVersion() == apiVersion && c.serves(k) {
			list.APIResources = append(list.APIResources,
				metav1.APIResource{Name: k.resource.Resource, Kind: k.name, Namespaced: k.namespaced})
		}
	}
	return list
}

func (c *Cluster) existing(key Key) (*Object, error) {
	if obj := c.get(key); obj != nil {
		return obj, nil
	}
	return nil, apierrors.NewNotFound(key.resource(), key.Name)
}

func (c *Cluster) write(r request) (*Object, error) {
	var err error
	switch r.Method {
	case http.MethodDelete:
		return c.deleteAsAsked(r)
	case http.MethodPatch:
		if r.body, err = c.patched(r); err != nil {
			return nil, err
		}
	}
	obj := &Object{}
	if err := obj.UnmarshalJSON(r.body); err != nil {
		return nil, err
	}
	obj.SetKind(r.key.Kind)
	obj.SetNamespace(r.key.Namespace)
	switch dryRun := r.URL.Query().Has("dryRun"); {
	case r.Method == http.MethodPost:
		return c.create(obj, dryRun)
	case r.isStatus:
		return c.updateStatus(obj)
	default:
		return c.update(obj, dryRun)
	}
}

func (c *Cluster) patched(r request) ([]byte, error) {
	if r.Header.Get("Content-Type") != string(types.MergePatchType) {
		return nil, errors.New("only merge patches are known")
	}
	old, err := c.existing(r.key)
	if err != nil {
		return nil, err
	}
	encoded, err := old.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergePatch(encoded, r.body)
}

func (c *Cluster) deleteAsAsked(r request) (*Object, error) {
	options := metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	obj, err := c.existing(r.key)
	switch err = cmp.Or(err, json.Unmarshal(r.body, &options)); {
	case err != nil:
		return nil, err
	case options.Preconditions.UID != nil && *options.Preconditions.UID != obj.GetUID():
		return nil, apierrors.NewConflict(r.key.resource(), r.key.Name, errors.New("the object has been replaced"))
	case len(options.DryRun) == 0:
		c.delete(r.key, *options.PropagationPolicy)
	}
	return obj, nil
}
