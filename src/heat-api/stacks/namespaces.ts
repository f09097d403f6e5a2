import { hasCode, type KubeClient } from '../../kube/client.ts'
import { Informer, type Log } from '../../kube/informer.ts'
import { type Collection, type KubeObject, pathOf } from '../../kube/objects.ts'
import type { Flags } from '../config/flags.ts'
import type { Caller } from '../identity/caller.ts'
import { forbidden } from '../protocol/errors.ts'
import { PROJECT_LABEL } from './names.ts'

const NAMESPACES: Collection = { apiVersion: 'v1', plural: 'namespaces' }
/** What fits after `heat-` in a namespace's name. */
const PLAIN_ID = /^[a-z0-9]([-a-z0-9]{0,56}[a-z0-9])?$/

/** Which namespace serves which project. Only a cluster's administrator can label one, so the label is the authority. */
export class ProjectNamespaces {
  readonly #client: KubeClient
  readonly #flags: Pick<Flags, 'allProjects' | 'namespace'>
  readonly #informer: Informer<KubeObject, KubeObject>
  readonly #byProject = new Map<string, Set<string>>()
  readonly #projects = new Map<string, string>()

  constructor(client: KubeClient, log: Log, flags: Pick<Flags, 'allProjects' | 'namespace'>) {
    this.#client = client
    this.#flags = flags
    this.#informer = new Informer({
      client,
      log,
      collection: NAMESPACES,
      namespaces: [],
      selector: PROJECT_LABEL,
      metadataOnly: true,
      keep: ({ metadata }): KubeObject => ({ metadata }),
      onChange: ({ name }, now): void => this.#set(name, now?.metadata.labels?.[PROJECT_LABEL]),
    })
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#informer.start(signal)
  }

  /** Undefined for a namespace that serves no project, as one does whose label another has too. */
  projectOf(namespace: string): string | undefined {
    const project = this.#projects.get(namespace)
    return project !== undefined && this.#byProject.get(project)?.size === 1 ? project : undefined
  }

  /** Undefined if the project is served and has no namespace yet. Throws ApiError if it is not served. */
  of(project: string): string | undefined {
    const [namespace, other] = this.#byProject.get(project) ?? []
    const { allProjects, namespace: watched } = this.#flags
    if (other !== undefined)
      throw forbidden(`Project ${project} is not served, because several namespaces have its label ${PROJECT_LABEL}.`)
    if (namespace === undefined ? allProjects : watched.length === 0 || watched.includes(namespace)) return namespace
    throw forbidden(
      `Project ${project} is not served here. A cluster administrator can label a namespace ${PROJECT_LABEL}=${project}.`,
    )
  }

  /** Only Keystone can vouch for a project's id, so a namespace is made only for the token's own. Throws ApiError. */
  async ensure(project: string, caller: Caller): Promise<string> {
    const known = this.of(project)
    if (known !== undefined) return known
    if (project !== caller.projectId) throw forbidden("A project's first object needs a token of that project.")
    if (!PLAIN_ID.test(project)) throw forbidden(`The id of project ${project} cannot be part of a namespace's name.`)
    const name = `heat-${project}`
    const metadata = { name, labels: { [PROJECT_LABEL]: project } }
    const stored = await this.#client.create(pathOf(NAMESPACES), { metadata }).catch((error: unknown) => {
      if (!hasCode(error, 409)) throw error
      return this.#client.find(pathOf(NAMESPACES, { name }))
    })
    // Whoever made it without the label could read the credentials in it.
    if (stored?.metadata.labels?.[PROJECT_LABEL] !== project)
      throw forbidden(`The namespace ${name} exists, and lacks the label ${PROJECT_LABEL}=${project}.`)
    this.#set(name, project)
    return name
  }

  #set(namespace: string, project: string | undefined): void {
    const before = this.#projects.get(namespace) ?? ''
    if (this.#byProject.get(before)?.delete(namespace) && this.#byProject.get(before)?.size === 0)
      this.#byProject.delete(before)
    this.#projects.delete(namespace)
    if (project === undefined) return
    this.#projects.set(namespace, project)
    this.#byProject.set(project, (this.#byProject.get(project) ?? new Set<string>()).add(namespace))
  }
}
