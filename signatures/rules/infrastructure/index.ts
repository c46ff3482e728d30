import definedNetworking from './defined-networking.ts';
import doppler from './doppler.ts';
import hashicorp from './hashicorp.ts';
import infracost from './infracost.ts';
import kubernetes from './kubernetes.ts';
import nats from './nats.ts';
import ngrok from './ngrok.ts';
import onePassword from './one-password.ts';
import prefect from './prefect.ts';
import pulumi from './pulumi.ts';
import tailscale from './tailscale.ts';
import unkey from './unkey.ts';
import zuplo from './zuplo.ts';

export default [
  definedNetworking,
  doppler,
  hashicorp,
  infracost,
  kubernetes,
  nats,
  ngrok,
  onePassword,
  prefect,
  pulumi,
  tailscale,
  unkey,
  zuplo,
].flat();
