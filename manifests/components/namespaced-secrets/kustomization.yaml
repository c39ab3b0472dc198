# Changes nothing: the install has no cluster-wide right to Secrets. Overlays that name this component still build.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: []
