// Prints the body of an e-mail as HTML, as mailparser decodes it: node mail.js FILE
const { simpleParser } = require("mailparser");

simpleParser(require("fs").readFileSync(process.argv[2])).then((mail) => {
  process.stdout.write(mail.html || mail.textAsHtml || "");
});
