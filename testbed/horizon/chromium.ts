import { existsSync } from 'node:fs'
import { readdir, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { type Browser, chromium, type LaunchOptions } from 'playwright-core'
import { cachedFolder, unpackDebian } from './packages.ts'

const LOOPBACK_ONLY = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']

async function unpacked(): Promise<LaunchOptions> {
  const root = await cachedFolder('chromium', async (folder) => {
    await unpackDebian('chromium', folder)
    // Chromium needs a font, which is either the machine's or among the unpacked dependencies.
    const fonts = `<dir>/usr/share/fonts</dir><dir>${folder}/usr/share/fonts</dir><cachedir>${folder}/font-cache</cachedir>`
    await writeFile(join(folder, 'fonts.conf'), `<fontconfig>${fonts}</fontconfig>`)
  })
  const architectures = (await readdir(join(root, 'usr/lib'))).filter((name) => name.includes('-linux-'))
  const libraries = architectures.flatMap((name) =>
    [`lib/${name}`, `usr/lib/${name}`, `usr/lib/${name}/pulseaudio`].map((path) => join(root, path)),
  )
  return {
    executablePath: join(root, 'usr/lib/chromium/chromium'),
    env: { ...process.env, LD_LIBRARY_PATH: libraries.join(delimiter), FONTCONFIG_FILE: join(root, 'fonts.conf') },
  }
}

/** The machine's Chromium, or else Debian's from the cache. It can reach only 127.0.0.1. */
export async function startChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'))
  const executablePath = onPath.find((path) => existsSync(path))
  const program = executablePath ? { executablePath } : await unpacked()
  return chromium.launch({ ...program, args: ['--disable-gpu', ...LOOPBACK_ONLY] })
}
