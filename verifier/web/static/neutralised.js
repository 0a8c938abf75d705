// What `neutralised` in render.cpp does to each text of a page.

/** Turns controls and direction marks into visible escapes. @param {string} text */
export function neutralised(text) {
  return text
    .replace(/\r\n?|\f/g, "\n")
    .replace(
      /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}
