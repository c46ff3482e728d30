import type { VNode } from 'preact';

export function Logo(): VNode {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <path fill="#609926" d="M12 1 3 4v7c0 5.5 3.6 10 9 12 5.4-2 9-6.5 9-12V4z" />
      <path fill="none" stroke="#fff" stroke-width="2.2" d="m7.5 12 3.2 3.2 6-6.4" />
    </svg>
  );
}
