import adafruit from './adafruit.ts';
import adobe from './adobe.ts';
import auth0 from './auth0.ts';
import clerk from './clerk.ts';
import clickup from './clickup.ts';
import contentful from './contentful.ts';
import dropbox from './dropbox.ts';
import figma from './figma.ts';
import frameIo from './frame-io.ts';
import hubspot from './hubspot.ts';
import linear from './linear.ts';
import mapbox from './mapbox.ts';
import maxmind from './maxmind.ts';
import notion from './notion.ts';
import okta from './okta.ts';
import postman from './postman.ts';
import readme from './readme.ts';
import salesforce from './salesforce.ts';
import typeform from './typeform.ts';
import workos from './workos.ts';
import zendesk from './zendesk.ts';
import zoho from './zoho.ts';

export default [
  adafruit,
  adobe,
  auth0,
  clerk,
  clickup,
  contentful,
  dropbox,
  figma,
  frameIo,
  hubspot,
  linear,
  mapbox,
  maxmind,
  notion,
  okta,
  postman,
  readme,
  salesforce,
  typeform,
  workos,
  zendesk,
  zoho,
].flat();
