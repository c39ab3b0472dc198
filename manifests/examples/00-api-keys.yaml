# The API keys of the fake Terdut, for `make dev` only.
#
# Do not apply this file in your own cluster, where it would replace your key. Store a real key with
# a command, which keeps it out of Git:
#
#   kubectl -n terdut-system create secret generic terdut --from-file=api-key=key.txt

# The key of 00-server.yaml. API keys live in the operator's namespace.
apiVersion: v1
kind: Secret
metadata: {name: terdut, namespace: terdut-system}
stringData: {api-key: example-key}
---
# The key of 00-team-server.yaml.
apiVersion: v1
kind: Secret
metadata: {name: terdut-billing, namespace: terdut-system}
stringData: {api-key: example-key}
