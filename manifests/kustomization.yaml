# Generated from manifests/chart by `make generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crds/terdut.ryuvia.com_terdutalertsources.yaml
- crds/terdut.ryuvia.com_terdutdeadmanswitches.yaml
- crds/terdut.ryuvia.com_terdutescalationrules.yaml
- crds/terdut.ryuvia.com_terdutschedules.yaml
- crds/terdut.ryuvia.com_terdutserverbindings.yaml
- crds/terdut.ryuvia.com_terdutservers.yaml
- crds/terdut.ryuvia.com_terdutteams.yaml
- crds/terdut.ryuvia.com_terdutusers.yaml
- install.yaml
