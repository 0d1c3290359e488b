// The only code that makes elements. A string can only ever become a text node or an attribute's value.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | false>} Attributes */

/**
 * @param {string} tag
 * @param {Attributes} attributes `data-key` tells an element from its siblings across updates.
 * @param {...(Child | Child[])} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) setAttribute(made, name, value);
  }
  for (const child of children.flat()) {
    if (child) made.append(child);
  }
  return made;
}

/**
 * Makes `shown` look like `wanted` with few changes, so that focus, selection and open lists survive.
 * @param {Node} shown
 * @param {Node} wanted It is taken apart.
 */
export function update(shown, wanted) {
  if (shown instanceof HTMLElement && wanted instanceof HTMLElement) {
    updateAttributes(shown, wanted);
    updateChildren(shown, [...wanted.childNodes]);
  } else if (shown.nodeValue !== wanted.nodeValue) {
    shown.nodeValue = wanted.nodeValue;
  }
}

/** @param {HTMLElement} target @param {string} name @param {string} value */
function setAttribute(target, name, value) {
  // The Content-Security-Policy forbids style attributes, but not this.
  if (name === "style") target.style.cssText = value;
  else target.setAttribute(name, value);
}

/** @param {HTMLElement} shown @param {HTMLElement} wanted */
function updateAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    // Whether a list is open is the reader's choice.
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) setAttribute(shown, name, value);
  }
}

/** @param {HTMLElement} parent @param {ChildNode[]} wanted */
function updateChildren(parent, wanted) {
  const spare = [...parent.childNodes];
  const children = wanted.map((child) => {
    const index = spare.findIndex((candidate) => sameThing(candidate, child));
    if (index < 0) return child;
    const [kept] = spare.splice(index, 1);
    update(kept, child);
    return kept;
  });
  for (const child of spare) child.remove();

  const focused = document.activeElement;
  children.forEach((child, index) => {
    if (parent.childNodes[index] !== child) parent.insertBefore(child, parent.childNodes.item(index));
  });
  // An element that is moved loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/** @param {Node} a @param {Node} b */
function sameThing(a, b) {
  return a instanceof HTMLElement && b instanceof HTMLElement
    ? a.tagName === b.tagName && a.dataset.key === b.dataset.key
    : a.nodeType === b.nodeType;
}
