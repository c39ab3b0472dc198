// Package pod runs the chart and the image on a real kubelet and containerd, which it starts in Linux namespaces of
// their own. Run it with `make test-pod`; the build tag pod keeps it out of `make test-all`.
package pod
