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
