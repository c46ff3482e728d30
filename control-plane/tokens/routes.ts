import { z } from 'zod';
import { defineRoute } from '../http/route.ts';

export const currentUser = defineRoute({
  method: 'get',
  path: '/users/me',
  summary: 'Get the calling user',
  access: 'user',
  scope: null,
  responses: { 200: z.object({ id: z.int(), login: z.string(), email: z.string(), is_admin: z.boolean() }) },
  async handle({ user }) {
    return { status: 200, body: { id: user.id, login: user.login, email: user.email, is_admin: user.isAdmin } };
  },
});
