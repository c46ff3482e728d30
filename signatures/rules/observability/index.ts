import datadog from './datadog.ts';
import dynatrace from './dynatrace.ts';
import grafana from './grafana.ts';
import honeycomb from './honeycomb.ts';
import launchdarkly from './launchdarkly.ts';
import newRelic from './new-relic.ts';
import opsgenie from './opsgenie.ts';
import pagerduty from './pagerduty.ts';
import posthog from './posthog.ts';
import rootly from './rootly.ts';
import segment from './segment.ts';
import sentry from './sentry.ts';
import splunk from './splunk.ts';
import sumoLogic from './sumo-logic.ts';
import wakatime from './wakatime.ts';

export default [
  datadog,
  dynatrace,
  grafana,
  honeycomb,
  launchdarkly,
  newRelic,
  opsgenie,
  pagerduty,
  posthog,
  rootly,
  segment,
  sentry,
  splunk,
  sumoLogic,
  wakatime,
].flat();
