const ALL = '/orgs/{slug}/siem/endpoints';
const endpoint = (name) => ({ name, url: 'https://127.0.0.1/', secret: 's'.repeat(32), active: false });
const existing =
  (body) =>
  async ({ create, marker }) => ({
    params: { endpoint_id: (await create(ALL, endpoint(marker))).id },
    body,
  });

export default {
  [`POST ${ALL}`]: { body: endpoint('sample') },
  [`GET ${ALL}/{endpoint_id}`]: existing(),
  [`PATCH ${ALL}/{endpoint_id}`]: existing({ include_access_log: true }),
  [`DELETE ${ALL}/{endpoint_id}`]: existing(),
};
