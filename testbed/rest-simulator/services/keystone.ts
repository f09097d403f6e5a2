import { NO_CONTENT, refuse } from '../../simulator/service.ts'
import { changeLink } from '../common-routes.ts'
import type { Routes, ServiceRules } from '../rules.ts'

function linkRoutes(path: string): Routes {
  const kind = `identity ${path}`
  return {
    [`PUT ${path}`]: ({ store }, ...ids) => (store.link(kind, ...ids), NO_CONTENT),
    [`HEAD ${path}`]: ({ store }, ...ids) =>
      store.linked(kind, ...ids).length > 0 ? NO_CONTENT : refuse(404, 'Not found.'),
    [`DELETE ${path}`]: (call, ...ids) => changeLink(call, false, kind, ...ids),
  }
}

const GRANTS = ['projects', 'domains'].flatMap((scope) => [`${scope}/:/users/:/roles/:`, `${scope}/:/groups/:/roles/:`])
const uniqueInDomain = { unique: ['name', 'domain_id'] }

export const keystone: ServiceRules = {
  collections: Object.fromEntries(
    ['domains', 'projects', 'users', 'groups', 'roles'].map((path) => [path, uniqueInDomain]),
  ),
  routes: Object.fromEntries([...GRANTS, 'groups/:/users/:'].flatMap((path) => Object.entries(linkRoutes(path)))),
}
