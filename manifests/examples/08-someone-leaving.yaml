# Someone who has left, and is about to be deleted. "Someone leaving" in docs/recipes.md has the steps.
#
# Do not clear their topic before their last shift is over. Until then they are on call, and need it.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: dennis}
spec:
  email: dennis@example.com
  ntfyTopic: "" # Clears the topic, so that their phone gets no more pages.
  deletionPolicy: Delete # Deleting this object then deletes the user in Terdut. By default the user stays.
