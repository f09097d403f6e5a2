import { type Properties, record, string } from '../../engine/resource/schema.ts'
import { objectType } from '../common/define.ts'
import { feature } from '../cloud/features.ts'
import { textOf } from '../common/response.ts'
import { container } from '../swift/container.ts'
import { headerProblems, metaHeaders } from '../swift/headers.ts'
import { pairs } from './common/common-properties.ts'
import { aliasType } from '../alias/alias-type.ts'

const properties = {
  AccessControl: string('Who may read and write, beside the members of its project.').oneOf(
    'Private',
    'PublicRead',
    'PublicReadWrite',
    'AuthenticatedRead',
    'BucketOwnerRead',
    'BucketOwnerFullControl',
  ),
  WebsiteConfiguration: record('Serves it as a static web site.', {
    IndexDocument: string('The object that stands for a folder.'),
    ErrorDocument: string('The suffix of the objects that stand for errors.'),
  }),
  Tags: pairs('Become the metadata `S3-Tag-Key`.'),
}
type BucketProperties = Properties<typeof properties>

function tagsOf({ Tags = [] }: BucketProperties): Map<string, string> {
  return new Map(Tags.map(({ Key, Value }) => [`S3-Tag-${Key}`, Value]))
}

function siteOf({ WebsiteConfiguration: site }: BucketProperties): Map<string, string> {
  const pages = Object.entries({ 'Web-Index': site?.IndexDocument, 'Web-Error': site?.ErrorDocument })
  return new Map(pages.flatMap(([key, page]) => (page ? [[key, page]] : [])))
}

export const bucket = objectType({
  name: 'AWS::S3::Bucket',
  summary: 'A Swift container. It is deleted only if it is empty.',
  needs: [feature('object-store')],
  properties,
  attributes: { DomainName: "The host name of Swift's endpoint.", WebsiteURL: 'Its URL.' },
  validate: (given) => [
    ...headerProblems('Tags', metaHeaders('container', tagsOf(given))),
    ...headerProblems('WebsiteConfiguration', metaHeaders('container', siteOf(given))),
  ],
  ...aliasType<typeof properties>(container, {
    facts: ({ cloud }) => Promise.resolve({ project: cloud.projectId, user: cloud.userId }),
    toNative(given, { project, user }) {
      const { AccessControl: access = 'Private' } = given
      const owner = `${textOf(project)}:${textOf(user)}`
      const readers = access === 'AuthenticatedRead' ? `${textOf(project)}:*` : owner
      return {
        'X-Container-Read': access.startsWith('Public') ? '.r:*' : readers,
        // Swift lets nobody write without a token.
        'X-Container-Write': access === 'PublicReadWrite' ? '*:*' : owner,
        'X-Container-Meta': new Map([...tagsOf(given), ...siteOf(given)]),
      }
    },
    origins: {
      'X-Container-Read': ['AccessControl'],
      'X-Container-Write': ['AccessControl'],
      'X-Container-Meta': ['Tags', 'WebsiteConfiguration'],
    },
  }),
})
