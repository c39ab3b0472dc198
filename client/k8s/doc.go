// Package k8s holds the generated clientset, listers and informers for the kinds in apis/.
package k8s
