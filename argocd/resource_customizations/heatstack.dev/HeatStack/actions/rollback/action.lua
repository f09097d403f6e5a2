-- A value works once. Unlike the clock, the resourceVersion differs for two clicks in one second.
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["heatstack.dev/rollback"] = "argocd-" .. (obj.metadata.resourceVersion or "0")
return obj
