apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  name: shop
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  cloud:
    secretRef:
      name: openstack
  template:
    path: template.yaml
    inline: |
      heat_template_version: 2021-04-16

      description: >
        A shop in three tiers: a web proxy with a public address, a group of application servers,
        and a database that keeps its data on a volume. Each tier accepts traffic only from the one before it.

      parameters:
        image:
          type: string
          description: The image of every server. The boot scripts expect Debian or Ubuntu.
          default: cirros
          constraints:
            - custom_constraint: glance.image
        flavor:
          type: string
          description: The flavor of the web and application servers.
          default: m1.tiny
          constraints:
            - custom_constraint: nova.flavor
        database_flavor:
          type: string
          default: m1.small
          constraints:
            - custom_constraint: nova.flavor
        external_network:
          type: string
          description: Where the public address comes from.
          default: public
          constraints:
            - custom_constraint: neutron.network
        app_servers:
          type: number
          default: 2
          constraints:
            - range: {min: 1, max: 20}
        database_size:
          type: number
          description: In GiB.
          default: 1

      resources:
        network:
          type: lib/network.yaml
          properties:
            cidr: 10.80.0.0/24
            external_network: {get_param: external_network}

        web_access:
          type: OS::Neutron::SecurityGroup
          properties:
            rules:
              - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 0.0.0.0/0}

        app_access:
          type: OS::Neutron::SecurityGroup
          properties:
            rules:
              - protocol: tcp
                port_range_min: 8080
                port_range_max: 8080
                remote_mode: remote_group_id
                remote_group_id: {get_resource: web_access}

        database_access:
          type: OS::Neutron::SecurityGroup
          properties:
            rules:
              - protocol: tcp
                port_range_min: 5432
                port_range_max: 5432
                remote_mode: remote_group_id
                remote_group_id: {get_resource: app_access}

        database_password:
          type: OS::Heat::RandomString
          properties: {length: 24}

        database_volume:
          type: OS::Cinder::Volume
          properties:
            size: {get_param: database_size}

        database:
          type: lib/server.yaml
          properties:
            image: {get_param: image}
            flavor: {get_param: database_flavor}
            network: {get_attr: [network, id]}
            security_group: {get_resource: database_access}
            user_data:
              str_replace:
                template: {get_file: scripts/database.sh}
                params:
                  "__VOLUME__": {get_resource: database_volume}
                  "__PASSWORD__": {get_attr: [database_password, value]}

        database_disk:
          type: OS::Cinder::VolumeAttachment
          properties:
            instance_uuid: {get_attr: [database, id]}
            volume_id: {get_resource: database_volume}

        app:
          type: OS::Heat::ResourceGroup
          properties:
            count: {get_param: app_servers}
            resource_def:
              type: lib/server.yaml
              properties:
                image: {get_param: image}
                flavor: {get_param: flavor}
                network: {get_attr: [network, id]}
                security_group: {get_resource: app_access}
                user_data:
                  str_replace:
                    template: {get_file: scripts/app.sh}
                    params:
                      "__DATABASE__": {get_attr: [database, address]}
                      "__PASSWORD__": {get_attr: [database_password, value]}

        web:
          type: lib/server.yaml
          properties:
            image: {get_param: image}
            flavor: {get_param: flavor}
            network: {get_attr: [network, id]}
            security_group: {get_resource: web_access}
            user_data:
              str_replace:
                template: {get_file: scripts/web.sh}
                params:
                  "__BACKENDS__": {list_join: [" ", {get_attr: [app, address]}]}

        public_address:
          type: OS::Neutron::FloatingIP
          properties:
            floating_network: {get_param: external_network}
            port_id: {get_attr: [web, port]}

      outputs:
        url:
          description: The shop's front door.
          value:
            list_join: ["", ["http://", {get_attr: [public_address, floating_ip_address]}]]
        app_addresses:
          value: {get_attr: [app, address]}
        database_password:
          description: Generated, so status shows it masked.
          value: {get_attr: [database_password, value]}
  files:
    lib/network.yaml:
      inline: |
        heat_template_version: 2021-04-16

        description: A private network with a way out.

        parameters:
          cidr: {type: string}
          external_network: {type: string}

        resources:
          net:
            type: OS::Neutron::Net

          subnet:
            type: OS::Neutron::Subnet
            properties:
              network: {get_resource: net}
              cidr: {get_param: cidr}

          router:
            type: OS::Neutron::Router
            properties:
              external_gateway_info:
                network: {get_param: external_network}

          uplink:
            type: OS::Neutron::RouterInterface
            properties:
              router: {get_resource: router}
              subnet: {get_resource: subnet}

        outputs:
          id:
            value: {get_resource: net}
    lib/server.yaml:
      inline: |
        heat_template_version: 2021-04-16

        description: A server on a port of its own, so that its address survives its replacement.

        parameters:
          image: {type: string}
          flavor: {type: string}
          network: {type: string}
          security_group: {type: string}
          user_data: {type: string}

        resources:
          port:
            type: OS::Neutron::Port
            properties:
              network: {get_param: network}
              security_groups: [{get_param: security_group}]

          server:
            type: OS::Nova::Server
            properties:
              image: {get_param: image}
              flavor: {get_param: flavor}
              networks:
                - port: {get_resource: port}
              user_data_format: RAW
              user_data: {get_param: user_data}

        outputs:
          id:
            value: {get_resource: server}
          port:
            value: {get_resource: port}
          address:
            value: {get_attr: [port, fixed_ips, 0, ip_address]}
    scripts/app.sh:
      inline: |
        #!/bin/sh
        set -eu
        install -m 600 /dev/null /etc/shop.env
        echo 'DATABASE_URL=postgres://shop:__PASSWORD__@__DATABASE__/shop' >/etc/shop.env
        mkdir -p /srv/shop
        echo "Served by $(hostname)" >/srv/shop/index.html
        systemd-run --unit=shop --property=EnvironmentFile=/etc/shop.env python3 -m http.server --directory /srv/shop 8080
    scripts/database.sh:
      inline: |
        #!/bin/sh
        set -eu
        # The volume is attached once the server is up, under the first 20 characters of its id.
        disk=/dev/disk/by-id/virtio-$(printf %.20s '__VOLUME__')
        until [ -e "$disk" ]; do sleep 1; done
        blkid "$disk" || mkfs.ext4 "$disk"
        mkdir -p /var/lib/postgresql
        echo "$disk /var/lib/postgresql ext4 defaults,nofail 0 2" >>/etc/fstab
        mount /var/lib/postgresql
        apt-get update && apt-get install -y postgresql
        pg_conftool set listen_addresses '*'
        echo 'host shop shop samenet scram-sha-256' | tee -a /etc/postgresql/*/main/pg_hba.conf
        systemctl restart postgresql
        su postgres -c psql <<'SQL'
        CREATE USER shop PASSWORD '__PASSWORD__';
        CREATE DATABASE shop OWNER shop;
        SQL
    scripts/web.sh:
      inline: |
        #!/bin/sh
        set -eu
        backends='__BACKENDS__'
        apt-get update && apt-get install -y nginx
        {
          echo 'upstream app {'
          for address in $backends; do echo "  server $address:8080;"; done
          echo '}'
          echo 'server { listen 80 default_server; location / { proxy_pass http://app; } }'
        } >/etc/nginx/sites-available/default
        systemctl reload nginx
