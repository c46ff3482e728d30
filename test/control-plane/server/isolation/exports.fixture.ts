const ALL = '/orgs/{slug}/exports';

async function finished({ site, create }) {
  const { id } = await create(ALL, {});
  await site.runDueJobs();
  return { params: { export_id: id } };
}

export default {
  [`GET ${ALL}/{export_id}`]: finished,
  [`GET ${ALL}/{export_id}/download`]: finished,
  [`DELETE ${ALL}/{export_id}`]: finished,
};
