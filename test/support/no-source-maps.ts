// AVA turns them on, which slows every import and every query, since Sequelize takes a stack for each. The build has none.
process.setSourceMapsEnabled(false);
