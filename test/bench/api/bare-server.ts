// The baseline: Express, and one Sequelize look-up by a unique index. Arguments: the database's URL and a port.
import express from 'express';
import { DataTypes, Sequelize } from 'sequelize';

const [url, port] = process.argv.slice(2);
const sequelize = new Sequelize(url, { logging: false, pool: { max: 16 } });
const columns = { slug: { type: DataTypes.STRING(64), unique: true }, display_name: DataTypes.STRING };
const Org = sequelize.define('bare_org', columns);
await Org.sync();
await Org.create({ slug: 'acme', display_name: 'Acme' });

express()
  .disable('etag')
  .get('/orgs/:slug', async (request, response) => {
    response.json(await Org.findOne({ where: { slug: request.params.slug }, raw: true }));
  })
  .listen(Number(port), '127.0.0.1');
