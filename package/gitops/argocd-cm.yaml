# A merge patch for Argo CD's argocd-cm. The script uses no Lua library, since Argo CD withholds them by default.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.deps.cloudctl.io_AppDependencies: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local function is(type, value)
      return conditions[type] ~= nil and conditions[type].status == value
    end

    local function health(state, condition)
      local message = condition.reason or state
      if condition.message ~= nil and condition.message ~= "" then
        message = message .. ": " .. condition.message
      end
      return { status = state, message = message }
    end

    if (obj.metadata.annotations or {})["crossplane.io/paused"] == "true" then
      return { status = "Suspended", message = "Paused by the annotation crossplane.io/paused" }
    end

    -- Synced is the one condition that Crossplane writes on every pass, in both flavours.
    local synced = conditions.Synced
    if synced == nil or (synced.observedGeneration or obj.metadata.generation) ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for Crossplane to see this spec" }
    end

    if is("Stalled", "True") then
      return health("Degraded", conditions.Stalled)
    end
    if is("Synced", "False") then
      return health("Degraded", synced)
    end
    if is("Reconciling", "True") then
      return health("Progressing", conditions.Reconciling)
    end
    if is("Ready", "True") and is("Stalled", "False") then
      return { status = "Healthy", message = "Everything that the app declared is ready" }
    end
    return { status = "Progressing", message = "Waiting for the function's verdict" }
