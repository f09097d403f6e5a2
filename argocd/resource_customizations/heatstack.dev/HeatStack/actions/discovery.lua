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
