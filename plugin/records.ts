import { z } from 'zod';
import { type ForgeApi, ForgeError, forgePath } from './api.ts';

/** With every other field that the forge gave. */
export interface ForgeRecord {
  id: number;
}

export interface RepositoryRecord extends ForgeRecord {
  name: string;
}

const MAX_PAGE_SIZE = 50;
const MAX_PASSES = 5;

const pageSchema = z.array(z.looseObject({ id: z.number() })).nullable();

const REPOSITORY_LISTS = {
  issues: '/issues?state=all&type=issues',
  pulls: '/pulls?state=all',
  comments: '/issues/comments',
  labels: '/labels',
  milestones: '/milestones?state=all',
  releases: '/releases',
};

export type RepositoryList = keyof typeof REPOSITORY_LISTS;

/** An organisation's records as the native API gives them: all of each list, and each record once. */
export class OrgRecords {
  #pageSize?: number;

  constructor(
    private readonly api: ForgeApi,
    private readonly slug: string,
    private readonly signal: AbortSignal,
  ) {}

  repositories(): AsyncGenerator<RepositoryRecord> {
    return this.#all(forgePath`/orgs/${this.slug}/repos`);
  }

  packageVersions(): AsyncGenerator<ForgeRecord & { type: string; name: string; version: string }> {
    return this.#all(forgePath`/packages/${this.slug}`);
  }

  orgLabels(): AsyncGenerator<ForgeRecord> {
    return this.#all(forgePath`/orgs/${this.slug}/labels`);
  }

  /** A list that is switched off answers 404, as does a repository that has gone: make sure afterwards that it has not. */
  ofRepository<Item extends ForgeRecord>(repository: string, list: RepositoryList): AsyncGenerator<Item> {
    return this.#all(forgePath`/repos/${this.slug}/${repository}` + REPOSITORY_LISTS[list], true);
  }

  reviews(repository: string, pull: number): AsyncGenerator<ForgeRecord & { comments_count: number }> {
    return this.#all(forgePath`/repos/${this.slug}/${repository}/pulls/${pull}/reviews`, true);
  }

  reviewComments(repository: string, pull: number, review: number): AsyncGenerator<ForgeRecord> {
    return this.#all(forgePath`/repos/${this.slug}/${repository}/pulls/${pull}/reviews/${review}/comments`, true);
  }

  async *#all<Item extends ForgeRecord>(path: string, mayBeAbsent = false): AsyncGenerator<Item> {
    const seen = new Set<number>();
    for (let pass = 1; pass <= MAX_PASSES; pass++) {
      if (yield* this.#pass<Item>(path, seen, mayBeAbsent)) return;
    }
    throw new ForgeError(`records kept being deleted from ${path} while it was read`);
  }

  /** False if the list shrank meanwhile, which moves a record onto a page that was already read. */
  async *#pass<Item extends ForgeRecord>(
    path: string,
    seen: Set<number>,
    mayBeAbsent: boolean,
  ): AsyncGenerator<Item, boolean> {
    const limit = (this.#pageSize ??= await this.#askPageSize());
    for (let page = 1, lastTotal = 0; ; page++) {
      this.signal.throwIfAborted();
      const answer = await this.api.try('GET', `${path}${path.includes('?') ? '&' : '?'}page=${page}&limit=${limit}`);
      if (answer.status === 404 && mayBeAbsent && page === 1) return true;
      if (answer.status !== 200) throw new ForgeError(`the forge answered ${answer.status} to GET ${path}`, answer);
      if (!pageSchema.safeParse(answer.body).success) throw new ForgeError(`the forge gave no list for GET ${path}`);

      const fresh = ((answer.body ?? []) as Item[]).filter(({ id }) => !seen.has(id));
      for (const { id } of fresh) seen.add(id);
      yield* fresh;

      // A short page is not the end: the forge counts reviews that it then withholds. Lists without a total may ignore paging.
      const total = answer.headers.get('x-total-count');
      if (Number(total) < lastTotal) return false;
      if (total === null ? fresh.length < limit : page * limit >= Number(total)) return true;
      lastTotal = Number(total);
    }
  }

  async #askPageSize(): Promise<number> {
    const settings = z.object({ max_response_items: z.int().positive() });
    return Math.min(MAX_PAGE_SIZE, settings.parse(await this.api.call('GET', '/settings/api')).max_response_items);
  }
}
