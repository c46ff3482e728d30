import { type ComponentChildren, isValidElement, type VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Form, type FormProps, type Values } from './form.tsx';

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, wide, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing it gives the focus back to the button that opened it.
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      <div class="stack">{children}</div>
    </dialog>
  );
}

function CloseButton({ onClick }: { onClick: () => void }): VNode {
  return (
    <div class="actions">
      <button type="button" onClick={onClick}>
        Close
      </button>
    </div>
  );
}

/** A button that shows details in a dialog. */
export function DetailsButton(props: { label: string; title: string; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {isOpen && (
        <Dialog title={props.title} onClose={close} wide>
          {props.children}
          <CloseButton onClick={close} />
        </Dialog>
      )}
    </>
  );
}

interface FormButtonProps extends Omit<FormProps, 'submit' | 'onCancel'> {
  label: string;
  /** The dialog's title and its button's label. Both are `label` by default. */
  title?: string;
  submit?: string;
  primary?: boolean;
  disabled?: boolean;
}

/**
 * A button that opens a form in a dialog; with only a sentence inside, that is a confirmation. If `onSubmit` gives an
 * element, such as a `<ShownOnce>`, that takes the form's place. Otherwise the dialog closes.
 */
export function FormButton({
  label,
  title = label,
  submit = label,
  primary,
  disabled,
  ...form
}: FormButtonProps): VNode {
  const [shown, setShown] = useState<'form' | VNode | undefined>(undefined);
  const close = (): void => setShown(undefined);
  const onSubmit = async (values: Values): Promise<void> => {
    const result = await form.onSubmit(values);
    setShown(isValidElement(result) ? result : undefined);
  };
  return (
    <>
      <button
        type="button"
        class={primary ? 'primary' : form.danger ? 'danger' : undefined}
        disabled={disabled}
        onClick={() => setShown('form')}
      >
        {label}
      </button>
      {shown && (
        <Dialog title={title} onClose={close}>
          {shown === 'form' ? (
            <Form {...form} submit={submit} onSubmit={onSubmit} onCancel={close} />
          ) : (
            <>
              {shown}
              <CloseButton onClick={close} />
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
