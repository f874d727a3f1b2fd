// Takes the instructor's choice of an exercise back to the LMS. The LMS hears the choice only in
// its own frame, so a tab that was opened from that frame sends the form from there, and closes.
function waitingFrame() {
  try {
    return window.opener.document.getElementById("new-tab").ownerDocument;
  } catch {
    return null; // nothing opened this page, or another site did
  }
}

const form = document.getElementById("onwards");
const frame = waitingFrame();
if (frame) {
  frame.body.appendChild(frame.importNode(form, true)).submit();
  window.close();
} else {
  form.submit();
}
