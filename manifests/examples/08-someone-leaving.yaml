# The first of two steps when someone leaves. With this policy, deleting the object then deletes the
# user in Terdut, as soon as no team, schedule or rule names them. By default the user would stay.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: dennis}
spec:
  email: dennis@example.com
  ntfyTopic: "" # Clears the topic, so that their phone gets no more pages.
  deletionPolicy: Delete
