-- Argo CD before 3.1 has no actionParams.
local path = (actionParams or {}).path
if path == nil or path == "" then
  error("give the path of a resource, as status.resources shows it", 0)
end

local token = "argocd-" .. (obj.metadata.resourceVersion or "0")
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["heatstack.dev/mark-unhealthy"] = path .. "@" .. token
return obj
