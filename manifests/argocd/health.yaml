# Teaches Argo CD the health of the Terdut kinds. It is a patch, which leaves the rest of argocd-cm as it is:
#
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file manifests/argocd/health.yaml
data:
  resource.customizations.health.terdut.ryuvia.com_TerdutServer: &health |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local function is(name, value)
      return conditions[name] ~= nil and conditions[name].status == value
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for terdut-operator" }
    end

    if is("Ready", "True") then
      -- Not Degraded: a new source is inactive until its first heartbeat, which must not fail a sync.
      if is("Active", "False") then
        return { status = "Healthy", message = conditions.Active.message }
      end
      return { status = "Healthy", message = ready.message }
    end

    local failing = { Unreachable = true, Unauthorized = true, ServerError = true, DeleteFailed = true }
    local health = "Progressing"
    if is("Stalled", "True") or failing[ready.reason] then
      health = "Degraded"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    end
    return { status = health, message = ready.reason .. ": " .. ready.message }
  resource.customizations.health.terdut.ryuvia.com_TerdutAlertSource: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutDeadmanSwitch: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutEscalationRule: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutSchedule: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutServerBinding: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutTeam: *health
  resource.customizations.health.terdut.ryuvia.com_TerdutUser: *health
