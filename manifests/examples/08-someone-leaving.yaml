# Someone who has left, and is about to be deleted. Keep this order:
#
#   1. Take them out of every rotation, team and ladder, as "Someone leaving" in docs/recipes.md shows.
#   2. Wait until their last shift is over. Until then they are on call, and need their topic.
#   3. Apply their TerdutUser as it is written here.
#   4. Delete the TerdutUser. The deletion waits for as long as a team, a schedule or a rule needs them.

apiVersion: terdut.ryuvia.com/v1alpha1
kind: TerdutUser
metadata: {name: dennis}
spec:
  email: dennis@example.com
  ntfyTopic: "" # Clears the topic, so that their phone gets no more pages.
  deletionPolicy: Delete # Deleting this object then deletes the user in Terdut. By default the user stays.
