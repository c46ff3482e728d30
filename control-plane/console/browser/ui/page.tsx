import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

interface Titled {
  title: string;
  /** A sentence on what this is for. */
  intro?: ComponentChildren;
  /** Buttons beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, intro, actions, children }: Titled): VNode {
  useEffect(() => void (document.title = `${title} · Forgeward`), [title]);
  return (
    <div class="stack">
      <div class="heading">
        <div>
          <h1>{title}</h1>
          {intro && <p class="muted">{intro}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

/** A titled box. */
export function Section({ title, intro, actions, children }: Titled): VNode {
  return (
    <section class="box">
      <div class="heading">
        <h2>{title}</h2>
        {actions && <div class="actions">{actions}</div>}
      </div>
      <div class="stack">
        {intro && <p class="muted">{intro}</p>}
        {children}
      </div>
    </section>
  );
}

/** Links to sibling pages, by label. */
export function Tabs({ links }: { links: Record<string, string> }): VNode {
  return (
    <nav class="tabs" aria-label="Views">
      {Object.entries(links).map(([label, href]) => (
        <a href={href} aria-current={href.split('?')[0] === location.pathname ? 'page' : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/** Values by name. One that is null or undefined is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value !== undefined && value !== null)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A headline figure. Put several in a `<div class="stats">`. */
export function Stat({ label, value, href }: { label: string; value: number | string; href?: string }): VNode {
  return (
    <div class="stat">
      <strong>{value.toLocaleString()}</strong>
      {href ? <a href={href}>{label}</a> : <span class="muted">{label}</span>}
    </div>
  );
}
