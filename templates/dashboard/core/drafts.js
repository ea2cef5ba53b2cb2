// What was typed into a form and not yet sent. It lasts as long as the tab, through closed dialogs and reloads.

/** @param {string} name */
const keyOf = (name) => `planwave-draft ${name}`;

/** @type {(name: string) => Record<string, string>} */
export const draftOf = (name) => JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "{}");

/** @param {string} name */
export const forgetDraft = (name) => sessionStorage.removeItem(keyOf(name));

/** @type {(name: string, form: HTMLFormElement) => void} */
export const saveDraft = (name, form) =>
  sessionStorage.setItem(keyOf(name), JSON.stringify(Object.fromEntries(new FormData(form))));

/** @type {(name: string, form: HTMLFormElement) => void} */
export function restoreDraft(name, form) {
  for (const [field, value] of Object.entries(draftOf(name))) {
    const control = /** @type {HTMLInputElement | null} */ (form.elements.namedItem(field));
    if (control) Object.assign(control, control.type === "checkbox" ? { checked: true } : { value });
  }
}
