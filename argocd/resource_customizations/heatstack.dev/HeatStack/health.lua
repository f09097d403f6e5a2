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

-- By conditions and not by reasons, since a later release may add reasons.
local health = "Suspended"
if holds("Stalled") then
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
