import { aodhService } from './aodh/index.ts'
import { awsService } from './aws/index.ts'
import { barbicanService } from './barbican/index.ts'
import { blazarService } from './blazar/index.ts'
import { cinderService } from './cinder/index.ts'
import { designateService } from './designate/index.ts'
import { glanceService } from './glance/index.ts'
import { heatService } from './heat/index.ts'
import { ironicService } from './ironic/index.ts'
import { keystoneService } from './keystone/index.ts'
import { magnumService } from './magnum/index.ts'
import { manilaService } from './manila/index.ts'
import { mistralService } from './mistral/index.ts'
import { neutronService } from './neutron/index.ts'
import { novaService } from './nova/index.ts'
import { octaviaService } from './octavia/index.ts'
import { swiftService } from './swift/index.ts'
import { troveService } from './trove/index.ts'
import { zaqarService } from './zaqar/index.ts'
import { zunService } from './zun/index.ts'
import { type CloudCatalogue, createCatalogue, type ServiceDescriptor } from './cloud/service-descriptor.ts'

/** Add a new service at the end: stored credentials list their endpoint overrides in this order, and are compared as text. */
export const SERVICES: readonly ServiceDescriptor[] = [
  keystoneService,
  novaService,
  neutronService,
  cinderService,
  glanceService,
  octaviaService,
  designateService,
  barbicanService,
  swiftService,
  aodhService,
  heatService,
  manilaService,
  awsService,
  magnumService,
  troveService,
  blazarService,
  zunService,
  ironicService,
  mistralService,
  zaqarService,
]

export const catalogue: CloudCatalogue = createCatalogue(SERVICES)
