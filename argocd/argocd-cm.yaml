# Generated from resource_customizations by `npm run generate`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.heatstack.dev_HeatStack: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end

    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator to read the spec" }
    end

    local message = (ready.reason or "") .. ": " .. (ready.message or "")

    -- A running operation retries a resource only until spec.timeout. Every other retry can go on for ever.
    local function retriesWithinOperation()
      if status.failure ~= nil then
        return false
      end
      for _, resource in ipairs(status.resources or {}) do
        -- There is no string library. This asks whether the message starts with the path, a colon and a space.
        local start = "ProgressingWithRetry: " .. resource.path .. ":"
        if message >= start .. " " and message < start .. "!" then
          return true
        end
      end
      return false
    end

    -- A sync with waves, hooks or PruneLast ends only on Healthy or Degraded, and no other commit is synced until then.
    -- So a stack is Progressing only while it will stop by itself, and is never Suspended.
    -- This goes by conditions where possible, since a later release may add reasons.
    local health = "Degraded"
    if holds("Stalled") then
      health = "Degraded"
    elseif ready.reason == "WaitingForSync" then
      -- The stack waits for a later wave, which Argo CD applies only once the stack is Healthy.
      health = "Healthy"
    elseif ready.reason == "ProgressingWithRetry" then
      health = retriesWithinOperation() and "Progressing" or "Degraded"
    elseif holds("Reconciling") or ready.status == "Unknown" then
      health = "Progressing"
    elseif holds("Ready") then
      health = "Healthy"
    else
      message = message .. ". Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end"
    end

    -- Argo CD shows a new message only at its next refresh unless the health changes, so the drift carries its date.
    if holds("Drifted") then
      local drifted = conditions.Drifted
      message = message .. ". Drift since " .. (drifted.lastTransitionTime or "") .. ": " .. (drifted.message or "")
    end
    return { status = health, message = message }
  resource.customizations.actions.heatstack.dev_HeatStack: |
    discovery.lua: |
      local status = obj.status or {}
      local reason, reconciling = nil, false
      for _, condition in ipairs(status.conditions or {}) do
        if condition.type == "Ready" then
          reason = condition.reason
        elseif condition.type == "Reconciling" then
          reconciling = condition.status == "True"
        end
      end

      local current = status.observedGeneration == obj.metadata.generation
      local inCharge = reason ~= "StateLost" and reason ~= "StateRestored"
      local living = inCharge and obj.metadata.deletionTimestamp == nil
      local begun = living and status.stackStatus ~= nil
      local underWay = not current or reconciling or reason == "AwaitingApproval" or reason == "AwaitingHook"

      local function action(displayName, icon, enabled, param)
        return {
          displayName = displayName,
          iconClass = "fa fa-fw fa-" .. icon,
          disabled = not enabled,
          params = param and { { name = param } },
        }
      end

      return {
        ["approve"] = action("Approve the plan", "check", current and reason == "AwaitingApproval", "plan"),
        ["cancel"] = action("Cancel", "stop", living and underWay),
        ["check"] = action("Check for drift", "stethoscope", begun),
        ["mark-unhealthy"] = action("Replace a resource", "recycle", begun, "path"),
        ["retry"] = action("Retry", "redo", inCharge),
        ["rollback"] = action("Roll back", "undo", begun and reason ~= "RolledBack"),
      }
    definitions:
      - name: approve
        action.lua: |
          -- Argo CD runs an action that discovery has disabled, if it is asked to.
          local status = obj.status or {}
          local awaiting = false
          for _, condition in ipairs(status.conditions or {}) do
            awaiting = awaiting or (condition.type == "Ready" and condition.reason == "AwaitingApproval")
          end
          if not awaiting or status.plan == nil or status.observedGeneration ~= obj.metadata.generation then
            error("no plan is awaiting approval", 0)
          end

          -- The object is read at the click, and may hold a newer plan than the one that the person has read.
          local reviewed = (actionParams or {}).plan
          if reviewed == nil or reviewed == "" then
            error("give the id of the plan that you have read, as status.plan.id shows it", 0)
          end
          if reviewed ~= status.plan.id then
            error("that is not the plan that is awaiting approval: read status.plan again", 0)
          end

          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/approve"] = status.plan.id
          return obj
      - name: cancel
        action.lua: |
          -- A value works once. Unlike the clock, the resourceVersion differs for two clicks in one second.
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/cancel"] = "argocd-" .. (obj.metadata.resourceVersion or "0")
          return obj
      - name: check
        action.lua: |
          -- A value works once. Unlike the clock, the resourceVersion differs for two clicks in one second.
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/check"] = "argocd-" .. (obj.metadata.resourceVersion or "0")
          return obj
      - name: mark-unhealthy
        action.lua: |
          -- Argo CD before 3.1 has no actionParams.
          local path = (actionParams or {}).path
          if path == nil or path == "" then
            error("give the path of a resource, as status.resources shows it", 0)
          end

          local token = "argocd-" .. (obj.metadata.resourceVersion or "0")
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/mark-unhealthy"] = path .. "@" .. token
          return obj
      - name: retry
        action.lua: |
          -- A value works once. Unlike the clock, the resourceVersion differs for two clicks in one second.
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/retry"] = "argocd-" .. (obj.metadata.resourceVersion or "0")
          return obj
      - name: rollback
        action.lua: |
          -- A value works once. Unlike the clock, the resourceVersion differs for two clicks in one second.
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["heatstack.dev/rollback"] = "argocd-" .. (obj.metadata.resourceVersion or "0")
          return obj
