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

-- By conditions where possible, since a later release may add reasons.
local health = "Suspended"
-- Suspended would keep a sync with waves from ever reaching the commit that reverts the plan.
if holds("Stalled") or ready.reason == "AwaitingApproval" then
  health = "Degraded"
elseif holds("Reconciling") or ready.status == "Unknown" then
  health = "Progressing"
elseif holds("Ready") then
  health = "Healthy"
end

local message = (ready.reason or "") .. ": " .. (ready.message or "")
if holds("Drifted") then
  message = message .. ". " .. (conditions.Drifted.message or "")
end
return { status = health, message = message }
