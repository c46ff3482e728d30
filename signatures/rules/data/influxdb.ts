import { named } from '../builders.ts';

export default [named('influxdb-token', 'InfluxDB API token', ['influx'], /[\w-]{86}==/, '{{base64url:86}}==')];
