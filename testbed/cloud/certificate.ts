import { execFileSync } from 'node:child_process'

/** A server's key and certificate. `names` is such as `IP:127.0.0.1,DNS:cloud.test`. */
export function selfSigned(names = 'IP:127.0.0.1'): { key: string; cert: string } {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test'
  const args = [...request.split(' '), '-addext', `subjectAltName=${names}`]
  const pem = execFileSync('openssl', args, { stdio: 'pipe' }).toString()
  const start = pem.indexOf('-----BEGIN CERT')
  return { key: pem.slice(0, start), cert: pem.slice(start) }
}
