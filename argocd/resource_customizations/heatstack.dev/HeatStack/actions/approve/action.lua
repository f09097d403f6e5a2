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
