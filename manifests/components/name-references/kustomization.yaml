# Makes references follow the names that namePrefix, nameSuffix and secretGenerator change. An overlay of the install
# has it already; see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
  - configuration.yaml
