import { cp, glob, readFile, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { answersOk, Daemon, freePort, outputOf } from '../process/process.ts'
import { cachedFolder, unpackDebian } from './packages.ts'

/** Debian's own Python has the OpenStack libraries that the lab installed. */
const PYTHON = '/usr/bin/python3'
const MANAGE = join(import.meta.dirname, 'manage.py')

/** Does within `root` what the packages' install scripts do on a machine. */
async function install(root: string): Promise<void> {
  await unpackDebian('python3-heat-dashboard', root)
  const modules = join(root, 'usr/lib/python3/dist-packages')
  const [dashboard, etc] = [join(modules, 'openstack_dashboard'), join(root, 'etc/openstack-dashboard')]
  for await (const path of glob(`${modules}/xstatic/pkg/*/__init__.py`)) {
    // A library of scripts or fonts is unpacked here only if the machine lacks it.
    const relocate = `\nimport os\nif os.path.exists('${root}' + BASE_DIR): BASE_DIR = '${root}' + BASE_DIR\n`
    await writeFile(path, (await readFile(path, 'utf8')) + relocate)
  }
  await symlink(join(root, 'usr/share/openstack-dashboard/themes'), join(dashboard, 'themes'))
  await symlink(join(etc, 'policy'), join(dashboard, 'conf'))
  await symlink(join(etc, 'local_settings.d'), join(dashboard, 'local/local_settings.d'))
  await cp(join(modules, 'heat_dashboard/conf'), join(etc, 'policy'), { recursive: true })
  await cp(join(import.meta.dirname, 'local_settings.py'), join(dashboard, 'local/local_settings.py'))
  const env = { HORIZON_ROOT: root }
  await outputOf(PYTHON, [MANAGE, 'collectstatic', '--noinput'], { env })
  await outputOf(PYTHON, [MANAGE, 'compress', '--force'], { env })
}

export interface Horizon {
  readonly url: string
  readonly server: Daemon
}

/** Debian's Horizon with heat-dashboard, on loopback. */
export async function startHorizon(authUrl: string, heatApiUrl: string): Promise<Horizon> {
  const env = { HORIZON_ROOT: await cachedFolder('horizon', install), OS_AUTH_URL: authUrl, HEAT_API_URL: heatApiUrl }
  const address = `127.0.0.1:${await freePort()}`
  const server = new Daemon(PYTHON, [MANAGE, 'runserver', '--noreload', '--insecure', address], env)
  const url = `http://${address}`
  await server.untilReady(() => answersOk(`${url}/i18n/js/horizon/`))
  return { url, server }
}
