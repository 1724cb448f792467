title: Workbench
description: An example portfolio. Its projects are made up.
permalink: /blog/:title/

collections:
  projects:
    output: true
    permalink: /projects/:name/
