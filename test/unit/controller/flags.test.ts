import { afterEach, describe, expect, test, vi } from 'vitest'
import { parseFlags } from '../../../src/controller/config/flags.ts'
import { main } from '../../../src/controller/main.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'

describe("the operator's flags", () => {
  afterEach(() => {
    vi.unstubAllEnvs()
    vi.restoreAllMocks()
  })

  test('have defaults', () => {
    expect(parseFlags([])).toMatchObject({
      namespace: [],
      leaderElect: false,
      allowNetwork: [],
      limits: DEFAULT_LIMITS,
    })
  })

  test('are read from the command line', () => {
    const argv = '--namespace a --leader-elect --namespace=b --metrics-address=[::1]:80 --max-nesting-depth 3'
    expect(parseFlags(argv.split(' '))).toMatchObject({
      namespace: ['a', 'b'],
      leaderElect: true,
      metricsAddress: { host: '::1', port: 80 },
      limits: { ...DEFAULT_LIMITS, nestingDepth: 3 },
    })
  })

  test('are read from the environment, where false means false and the command line wins', () => {
    vi.stubEnv('HEATSTACK_ALLOW_NETWORK', '10.0.0.0/8, fd00::/8')
    vi.stubEnv('HEATSTACK_LEADER_ELECT', 'false')
    vi.stubEnv('HEATSTACK_MAX_RESOURCES', '7')
    vi.stubEnv('HEATSTACK_NAMESPACE', 'a')
    expect(parseFlags(['--namespace=b'])).toMatchObject({
      allowNetwork: ['10.0.0.0/8', 'fd00::/8'],
      leaderElect: false,
      limits: { resources: 7 },
      namespace: ['b'],
    })
  })

  test.for([
    '--allow-network=10.0.0.0/33',
    '--metrics-address=8080',
    '--max-resources=0',
    '--namespace=A',
    '--signal-url=signals.example',
    '--signal-url=https://signals.example/a;b',
    '--namespace=',
  ])('refuse %s by name', async (flag) => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
    expect(() => parseFlags([flag])).toThrow('is invalid')
    expect(await main([flag])).toBe(1)
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining(flag.split('=')[0]!))
  })

  test('refuse a signal URL in clear text, unless it is on loopback or allowed', () => {
    vi.spyOn(process.stderr, 'write').mockReturnValue(true)
    for (const url of ['http://signals.example', 'HTTP://10.0.0.1:8000', 'http://127.0.0.1.example']) {
      expect(() => parseFlags([`--signal-url=${url}`])).toThrow('--signal-allow-http')
      expect(parseFlags([`--signal-url=${url}`, '--signal-allow-http']).signalUrl).toBe(url)
    }
    for (const url of ['https://signals.example', 'http://127.0.0.1:8000', 'http://localhost', 'http://[::1]:80']) {
      expect(parseFlags([`--signal-url=${url}`]).signalUrl).toBe(url)
    }
  })

  test('for TLS come as a pair', () => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
    expect(() => parseFlags(['--signal-address=:8000', '--signal-tls-cert=tls.crt'])).toThrow('--signal-tls-key')
    expect(stderr).toHaveBeenCalled()
  })

  test('include --help, which needs no cluster', async () => {
    const stdout = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
    expect(await main(['--help'])).toBe(0)
    expect(stdout).toHaveBeenCalledWith(expect.stringContaining('HEATSTACK_SELECTOR'))
  })
})
